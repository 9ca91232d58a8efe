// Products of matrices. Sums are kept in double.
#include <algorithm>

#include "ascsim/core/scalar_types.h"
#include "operators/built_in.h"

namespace ascsim::operators {

namespace {

enum CubeMath { KeepType, AllowLowerPrecision, UseHalf, UseHf32, AccumulateInFloat };

// out = alpha * left @ right + beta * addend
struct Product {
    const Argument &left, &right;
    const Argument* addend = nullptr;
    double alpha = 1, beta = 0;
};

CubeMath cubeMathOf(const Request& request, aclDataType type) {
    const int64_t mode = request.find({"cubeMathType"})->integer();
    if (mode < KeepType || mode > AccumulateInFloat)
        request.refuse(format("`cubeMathType` is %ld, and its range is 0 to 4", mode));
    if ((mode == UseHalf && type == ACL_BF16) || (mode == UseHf32 && type != ACL_FLOAT)) {
        request.refuse(format("`cubeMathType` %ld does not go with %s", mode, typeName(type).c_str()));
    }
    return static_cast<CubeMath>(mode);
}

// HF32 keeps 11 bits of a float's fraction.
double roundedToHf32(double value) {
    constexpr uint32_t dropped = 12;
    if (value != value) return value;
    const auto bits = static_cast<uint32_t>(toBits(static_cast<float>(value)));
    return fromBits<float>((bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped);
}

void readFactor(Cursor& cursor, Values& values, int64_t count, aclDataType type, CubeMath mode) {
    cursor.read(values, count, mode == UseHalf ? ACL_FLOAT16 : type);
    if (type != ACL_FLOAT || (mode != AllowLowerPrecision && mode != UseHf32)) return;
    for (double& value : values.reals) value = roundedToHf32(value);
}

Shape withMatrix(Shape batch, int64_t rows, int64_t columns) {
    batch.insert(batch.end(), {rows, columns});
    return batch;
}

void multiply(Request& request, const Product& product) {
    const Argument& out = request.output();
    const aclDataType type = request.promoted(request.promoted(ACL_DT_UNDEFINED, product.left), product.right);
    request.requireType(out, request.definition.types);
    const CubeMath mode = cubeMathOf(request, type);

    View left = product.left.view(), right = product.right.view();
    const bool isLeftVector = left.rank() == 1, isRightVector = right.rank() == 1;
    if (isLeftVector) left = left.withNewAxis(0);
    if (isRightVector) right = right.withNewAxis(1);
    const int64_t m = left.shape.end()[-2], k = left.shape.back(), n = right.shape.back();
    Shape batch(left.shape.begin(), left.shape.end() - 2);
    if (right.shape.end()[-2] != k || !broadcast(batch, Shape(right.shape.begin(), right.shape.end() - 2))) {
        request.refuse(format("`%s` has shape %s, which cannot be multiplied by %s of `%s`", product.left.name,
                              describe(product.left.view().shape).c_str(), describe(product.right.view().shape).c_str(),
                              product.right.name));
    }
    Shape shape = batch;
    if (!isLeftVector) shape.push_back(m);
    if (!isRightVector) shape.push_back(n);
    request.requireShape(out, shape);
    if (product.addend != nullptr) {
        request.requireType(*product.addend, request.definition.types);
        Shape whole = shape;
        if (!broadcast(whole, product.addend->view().shape) || whole != shape)
            request.requireShape(*product.addend, shape);
    }
    if (!request.computesIn(type, true)) return;

    Cursor lefts(left.broadcastTo(withMatrix(batch, m, k))), rights(right.broadcastTo(withMatrix(batch, k, n)));
    Cursor addends(product.addend != nullptr ? product.addend->view().broadcastTo(shape) : out.view()),
        writer(out.view());
    Values a, b, c, row;
    for (int64_t count = countOf(batch); count > 0; --count) {
        readFactor(rights, b, k * n, type, mode);
        for (int64_t i = 0; i < m; ++i) {
            readFactor(lefts, a, k, type, mode);
            row.reset(ACL_DOUBLE, n);
            double* __restrict sums = row.reals.data();
            std::fill_n(sums, n, 0.0);
            for (int64_t inner = 0; inner < k; ++inner) {
                const double factor = a.reals[inner], *__restrict other = &b.reals[inner * n];
                for (int64_t j = 0; j < n; ++j) sums[j] += factor * other[j];
            }
            for (int64_t j = 0; j < n; ++j) sums[j] *= product.alpha;
            // With a beta of 0, a NaN in the addend is ignored.
            if (product.beta != 0) {
                addends.read(c, n, ACL_DOUBLE);
                for (int64_t j = 0; j < n; ++j) sums[j] += product.beta * c.reals[j];
            }
            writer.write(row);
        }
    }
}

void multiplyOfRank(Request& request, const Product& product, size_t leftRank, size_t rightRank) {
    request.requireRank(product.left, leftRank, leftRank);
    request.requireRank(product.right, rightRank, rightRank);
    multiply(request, product);
}

Product withAddend(const Request& request) {
    return {request[1], request[2], &request[0], request.find({"alpha"})->real(), request.find({"beta"})->real()};
}

}  // namespace

void families::matmul(Request& request) {
    request.requireRank(request[0], 1, 6);
    request.requireRank(request[1], 1, 6);
    multiply(request, {request[0], request[1]});
}

void families::mm(Request& request) { multiplyOfRank(request, {request[0], request[1]}, 2, 2); }
void families::mv(Request& request) { multiplyOfRank(request, {request[0], request[1]}, 2, 1); }
void families::batchMatmul(Request& request) { multiplyOfRank(request, {request[0], request[1]}, 3, 3); }
void families::addmm(Request& request) { multiplyOfRank(request, withAddend(request), 2, 2); }
void families::baddbmm(Request& request) { multiplyOfRank(request, withAddend(request), 3, 3); }

}  // namespace ascsim::operators
