// The level-0 operators that hand-written code builds on. Projects declare them too, so they have their C++ names.
#include <algorithm>
#include <numeric>

#include "operators/built_in.h"
#include "operators/handwritten/sequence.h"

namespace ascsim::operators {
namespace {

using Tensor = std::shared_ptr<TensorObject>;

aclTensor* handleOf(const Tensor& tensor) { return static_cast<aclTensor*>(tensor->handle); }

// One call of a level-0 operator.
class Builder {
public:
    Builder(Call at, aclOpExecutor* of) : call(at), executor(of), sequence(sequenceOf(at, of)) {}

    Tensor tensor(const aclTensor* handle) const { return argumentOf<TensorObject>(call, handle, "a tensor"); }
    Shape integers(const aclIntArray* handle) const { return argumentOf<IntArray>(call, handle, "an array")->items; }

    Shape integers(const aclTensor* handle) const {
        const Tensor held = tensor(handle);
        const TensorFacts& facts = detailsOf(*held).facts;
        if (!facts.isOnHost) machine::unsupported(call, format("%s with its lengths on the device", call.api));
        Shape items(held->view.count());
        ascsim_convert_items(items.data(), ge::DT_INT64, facts.address, facts.type, items.size());
        return items;
    }

    void require(bool holds, const Tensor& x, const Shape& asked) const {
        if (holds) return;
        refuse(
            call, ACLNN_ERR_PARAM_INVALID,
            format("%s does not fit a tensor of shape %s", describe(asked).c_str(), describe(x->view.shape).c_str()));
    }

    size_t axis(const Tensor& x, int64_t value, size_t rank) const {
        const int64_t count = std::max<int64_t>(rank, 1);
        require(value >= -count && value < count, x, {value});
        return value < 0 ? value + count : value;
    }

    Tensor view(const Tensor& x, const Shape& shape, const Shape& strides, int64_t skipped = 0) {
        TensorFacts facts = shaped(x, shape, strides);
        facts.offset += skipped;
        return sequence.newTensor(facts, x);
    }

    // In the workspace, with the formats of `model`.
    Tensor fresh(const Tensor& model, const Shape& shape, aclDataType type, bool isOnHost = false) {
        TensorFacts facts = shaped(model, shape, contiguousStrides(shape));
        facts.type = static_cast<ge::DataType>(type);
        facts.offset = 0;
        facts.isInWorkspace = !(facts.isOnHost = isOnHost);
        return sequence.newTensor(facts, nullptr);
    }

    Tensor copy(const Tensor& to, const Tensor& from) {
        sequence.addCopy(call, to->handle, from->handle);
        return to;
    }

    Tensor packed(const Tensor& x) { return copy(fresh(x, x->view.shape, x->view.type), x); }

    Tensor contiguous(const Tensor& x) {
        if (!isPlain(x->format)) return x;
        const bool isPacked = x->view.isContiguous() || x->view.count() == 0;
        return isPacked ? view(x, x->view.shape, contiguousStrides(x->view.shape)) : packed(x);
    }

    Tensor cast(const Tensor& x, ge::DataType wanted) {
        const auto type = static_cast<aclDataType>(wanted);
        if (type == x->view.type) return x;
        const TensorFacts& facts = detailsOf(*x).facts;
        if (!facts.isOnHost || !x->view.isContiguous() || x->offset != 0) return copy(fresh(x, x->view.shape, type), x);
        // A tiling function may read it.
        const Tensor result = fresh(x, x->view.shape, type, true);
        ascsim_convert_items(result->address, wanted, facts.address, facts.type, x->view.count());
        return result;
    }

    Tensor reshape(const Tensor& x, Shape shape) {
        if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
            *open = 1;
            *open = x->view.count() / std::max<int64_t>(countOf(shape), 1);
        }
        require(std::all_of(shape.begin(), shape.end(), [](int64_t each) { return each >= 0; }) &&
                    countOf(shape) == x->view.count(),
                x, shape);
        return view(contiguous(x), shape, contiguousStrides(shape));
    }

    Tensor transposed(const Tensor& x, const Shape& order) {
        std::vector<size_t> axes, all(x->view.rank());
        for (const int64_t each : order) axes.push_back(axis(x, each, x->view.rank()));
        std::iota(all.begin(), all.end(), 0);
        require(std::is_permutation(axes.begin(), axes.end(), all.begin(), all.end()), x, order);
        const View permuted = x->view.permuted(axes);
        return view(x, permuted.shape, permuted.strides);
    }

    Tensor sliced(const Tensor& x, const Shape& starts, Shape shape) {
        require(starts.size() == x->view.rank() && shape.size() == starts.size(), x, shape);
        int64_t skipped = 0;
        for (size_t i = 0; i < shape.size(); ++i) {
            if (shape[i] == -1) shape[i] = x->view.shape[i] - starts[i];
            require(starts[i] >= 0 && shape[i] >= 0 && starts[i] + shape[i] <= x->view.shape[i], x, shape);
            skipped += starts[i] * x->view.strides[i];
        }
        return view(x, shape, x->view.strides, skipped);
    }

    Tensor repeated(const Tensor& x, const Shape& shape) {
        Shape whole = shape;
        require(broadcast(whole, x->view.shape) && whole == shape, x, shape);
        return view(x, shape, x->view.broadcastTo(shape).strides);
    }

    Tensor unsqueezed(const Tensor& x, Shape axes) {
        Shape shape = x->view.shape;
        for (int64_t& each : axes) each = axis(x, each, shape.size() + axes.size());
        std::sort(axes.begin(), axes.end());
        require(std::adjacent_find(axes.begin(), axes.end()) == axes.end(), x, axes);
        for (const int64_t each : axes) shape.insert(shape.begin() + each, 1);
        return reshape(x, shape);
    }

    // No axes means all.
    std::vector<bool> chosen(const Tensor& x, const Shape& axes) const {
        std::vector<bool> isChosen(x->view.rank() + 1, axes.empty());
        for (const int64_t each : axes) isChosen[axis(x, each, x->view.rank())] = true;
        return isChosen;
    }

    Tensor squeezed(const Tensor& x, const Shape& axes) {
        const std::vector<bool> isChosen = chosen(x, axes);
        Shape shape;
        for (size_t i = 0; i < x->view.rank(); ++i) {
            if (!isChosen[i] || x->view.shape[i] != 1) shape.push_back(x->view.shape[i]);
        }
        return reshape(x, shape);
    }

    Tensor filledLike(const Tensor& x, int64_t value) {
        const Tensor one = fresh(x, {}, x->view.type, true);
        if (value != 0) ascsim_convert_items(one->address, one->details->facts.type, &value, ge::DT_INT64, 1);
        return packed(repeated(one, x->view.shape));
    }

    Tensor concatenated(const aclTensorList* list, int64_t dim, ge::DataType type) {
        const std::vector<const aclTensor*> parts = argumentOf<TensorList>(call, list, "inputs")->items;
        const Tensor first = tensor(parts.empty() ? nullptr : parts.front());
        Shape shape = first->view.shape, starts(shape.size());
        require(!shape.empty(), first, {dim});
        const size_t along = axis(first, dim, shape.size());
        for (size_t i = 1; i < parts.size(); ++i) {
            Shape own = tensor(parts[i])->view.shape;
            require(own.size() == shape.size(), first, own);
            shape[along] += own[along];
            own[along] = shape[along];
            require(own == shape, first, tensor(parts[i])->view.shape);
        }
        const Tensor whole =
            fresh(first, shape, type == ge::DT_UNDEFINED ? first->view.type : static_cast<aclDataType>(type));
        for (const aclTensor* part : parts) {
            copy(sliced(whole, starts, tensor(part)->view.shape), tensor(part));
            starts[along] += tensor(part)->view.shape[along];
        }
        return whole;
    }

    const aclScalar* scalar(double value, const Tensor& with) {
        int64_t whole = static_cast<int64_t>(value);
        const ObjectItems item = isReal(with->view.type) || value != static_cast<double>(whole)
                                     ? ObjectItems{&value, 1, ge::DT_DOUBLE}
                                     : ObjectItems{&whole, 1, ge::DT_INT64};
        return static_cast<aclScalar*>(ascsim_new_object(executor, ObjectKind::Scalar, item));
    }

    // Adds the built-in operator whose first phase takes these arguments, and then the result.
    template <typename... Arguments>
    Tensor builtIn(const Tensor& result, const char* name, Arguments... arguments) {
        const Given given[] = {arguments..., handleOf(result)};
        sequence.add(call, *planBuiltIn(call, builtInNamed(name), given));
        return result;
    }

    template <typename... More>
    Tensor binary(const char* name, const aclTensor* self, const aclTensor* other, More... more) {
        const Tensor left = tensor(self), right = tensor(other);
        Shape shape = left->view.shape;
        require(broadcast(shape, right->view.shape), left, right->view.shape);
        return builtIn(fresh(left, shape, promote(left->view.type, right->view.type)), name, self, other, more...);
    }

    Tensor reduced(const char* name, const aclTensor* self, const aclIntArray* axes, bool keepsAxes) {
        const Tensor x = tensor(self);
        const std::vector<bool> isChosen = chosen(x, integers(axes));
        Shape shape;
        for (size_t i = 0; i < x->view.rank(); ++i) {
            if (!isChosen[i] || keepsAxes) shape.push_back(isChosen[i] ? 1 : x->view.shape[i]);
        }
        return builtIn(fresh(x, shape, x->view.type), name, self, axes, keepsAxes, x->view.type);
    }

    Tensor transData(const Tensor& x, ge::Format wanted) const {
        if (static_cast<int>(x->format) == wanted) return x;
        machine::unsupported(call,
                             format("l0op::TransData from %s to %s", nameOfFormat(x->format), nameOfFormat(wanted)));
    }

private:
    TensorFacts shaped(const Tensor& x, const Shape& shape, const Shape& strides) const {
        TensorFacts facts = detailsOf(*x).facts;
        if (!isPlain(x->format) && (shape != x->view.shape || strides != x->view.strides))
            machine::unsupported(call, format("%s of a tensor in %s", call.api, nameOfFormat(x->format)));
        facts.viewShape = facts.originalShape = shapeFrom(shape);
        if (isPlain(x->format)) facts.storageShape = facts.viewShape;
        facts.strides.assign(strides.begin(), strides.end());
        return facts;
    }

    Call call;
    aclOpExecutor* executor;
    Sequence& sequence;
};

}  // namespace
}  // namespace ascsim::operators

// The body of an operator, in which `b` is its Builder. It gives null if it is refused.
#define BUILDS(...)                                                               \
    return runtime::hostValue<aclTensor*>(ASCSIM_CALL(__func__), [&](Call call) { \
        Builder b(call, executor);                                                \
        return handleOf(__VA_ARGS__);                                             \
    })

#pragma GCC visibility push(default)
namespace l0op {

using namespace ascsim;
using namespace ascsim::operators;
using In = const aclTensor*;
using Integers = const aclIntArray*;
using Owner = aclOpExecutor*;

In Contiguous(In x, Owner executor) { BUILDS(b.contiguous(b.tensor(x))); }
In ViewCopy(In x, In y, Owner executor) { BUILDS(b.copy(b.tensor(y), b.tensor(x))); }
In Cast(In x, ge::DataType type, Owner executor) { BUILDS(b.cast(b.tensor(x), type)); }
In CastOnlyForConvBackward(In x, ge::DataType type, Owner executor) { BUILDS(b.cast(b.tensor(x), type)); }
In Reshape(In x, const gert::Shape& shape, Owner executor) { BUILDS(b.reshape(b.tensor(x), lengthsOf(shape))); }
In Reshape(In x, Integers shape, Owner executor) { BUILDS(b.reshape(b.tensor(x), b.integers(shape))); }
In Transpose(In x, Integers order, Owner executor) { BUILDS(b.packed(b.transposed(b.tensor(x), b.integers(order)))); }
In Transpose(In x, In y, In order, Owner executor) {
    BUILDS(b.copy(b.tensor(y), b.transposed(b.tensor(x), b.integers(order))));
}
In Slice(In x, Integers starts, Integers shape, Owner executor) {
    BUILDS(b.packed(b.sliced(b.tensor(x), b.integers(starts), b.integers(shape))));
}
In Slice(In x, In y, In starts, In shape, Owner executor) {
    BUILDS(b.copy(b.tensor(y), b.sliced(b.tensor(x), b.integers(starts), b.integers(shape))));
}
In BroadcastTo(In x, Integers shape, Owner executor) { BUILDS(b.packed(b.repeated(b.tensor(x), b.integers(shape)))); }
In BroadcastTo(In x, In y, In shape, Owner executor) {
    BUILDS(b.copy(b.tensor(y), b.repeated(b.tensor(x), b.integers(shape))));
}
In UnsqueezeNd(In x, Integers axes, Owner executor) { BUILDS(b.unsqueezed(b.tensor(x), b.integers(axes))); }
In UnsqueezeNd(In x, int64_t axis, Owner executor) { BUILDS(b.unsqueezed(b.tensor(x), {axis})); }
In SqueezeNd(In x, Integers axes, Owner executor) { BUILDS(b.squeezed(b.tensor(x), b.integers(axes))); }
In SqueezeNd(In x, int64_t axis, Owner executor) { BUILDS(b.squeezed(b.tensor(x), {axis})); }
In Fill(In, In value, Integers shape, Owner executor) {
    BUILDS(b.packed(b.repeated(b.reshape(b.tensor(value), {}), b.integers(shape))));
}
In ZerosLike(In x, Owner executor) { BUILDS(b.filledLike(b.tensor(x), 0)); }
In OnesLike(In x, Owner executor) { BUILDS(b.filledLike(b.tensor(x), 1)); }
aclTensor* ConcatD(const aclTensorList* parts, int64_t axis, Owner executor) {
    BUILDS(b.concatenated(parts, axis, ge::DT_UNDEFINED));
}
aclTensor* ConcatD(const aclTensorList* parts, int64_t axis, ge::DataType type, Owner executor) {
    BUILDS(b.concatenated(parts, axis, type));
}
In TransData(In x, ge::Format format, int64_t, Owner executor) { BUILDS(b.transData(b.tensor(x), format)); }
In TransDataSpecial(In x, ge::Format format, int64_t, Owner executor) { BUILDS(b.transData(b.tensor(x), format)); }

In Add(In x, In y, Owner executor) { BUILDS(b.binary("aclnnAdd", x, y, b.scalar(1, b.tensor(x)))); }
In Sub(In x, In y, Owner executor) { BUILDS(b.binary("aclnnSub", x, y, b.scalar(1, b.tensor(x)))); }
In Axpy(In x, In y, float alpha, Owner executor) { BUILDS(b.binary("aclnnAdd", x, y, b.scalar(alpha, b.tensor(x)))); }
In Mul(In x, In y, Owner executor) { BUILDS(b.binary("aclnnMul", x, y)); }
In RealDiv(In x, In y, Owner executor) { BUILDS(b.binary("aclnnDiv", x, y)); }
In Maximum(In x, In y, Owner executor) { BUILDS(b.binary("aclnnMaximum", x, y)); }
In Minimum(In x, In y, Owner executor) { BUILDS(b.binary("aclnnMinimum", x, y)); }
In LogicalAnd(In x, In y, Owner executor) { BUILDS(b.binary("aclnnLogicalAnd", x, y)); }
In LogicalOr(In x, In y, Owner executor) { BUILDS(b.binary("aclnnLogicalOr", x, y)); }
In ReduceSumOp(In x, Integers axes, bool keeps, Owner executor) { BUILDS(b.reduced("aclnnReduceSum", x, axes, keeps)); }
In ReduceMean(In x, Integers axes, bool keeps, Owner executor) { BUILDS(b.reduced("aclnnMean", x, axes, keeps)); }
In Muls(In x, float alpha, Owner executor) {
    BUILDS(b.builtIn(b.fresh(b.tensor(x), b.tensor(x)->view.shape, b.tensor(x)->view.type), "aclnnMuls", x,
                     b.scalar(alpha, b.tensor(x))));
}

// It only renames the axes. With no executor, it changes the tensor itself.
In ReFormat(In x, const ge::Format& format, Owner executor) {
    if (x != nullptr && executor != nullptr) x = ascsim_new_tensor(executor, ascsim_tensor_facts(__func__, x), x);
    if (x == nullptr) return nullptr;
    TensorFacts& facts = *ascsim_tensor_facts(__func__, x);
    facts.viewFormat = facts.storageFormat = facts.originalFormat = format;
    ascsim_tensor_changed(__func__, x);
    return x;
}

In Pad(In, In, Owner) { ascsim_unsupported(ASCSIM_CALL(__func__), "l0op::Pad"); }
In PickViewAsContiguous(In, Owner) { ascsim_unsupported(ASCSIM_CALL(__func__), "l0op::PickViewAsContiguous"); }
In ReViewToOut(In, In, Owner) { ascsim_unsupported(ASCSIM_CALL(__func__), "l0op::ReViewToOut"); }

}  // namespace l0op
#pragma GCC visibility pop
