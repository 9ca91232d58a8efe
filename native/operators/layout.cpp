// Operators that convert, fill or rearrange.
#include <algorithm>
#include <cmath>

#include "operators/built_in.h"

namespace ascsim::operators {

namespace {

void fillWith(Request& request, Values value) {
    const Argument& out = request.output();
    request.requireType(out, request.definition.types);
    if (!request.computesIn(out.view().type)) return;
    Cursor writer(out.view());
    for (int64_t left = out.view().count(); left > 0; left -= chunkElements) {
        value.repeat(std::min(left, chunkElements));
        writer.write(value);
    }
}

View broadcastInto(const Request& request, const Argument& argument, const Argument& out) {
    Shape shape = out.view().shape;
    if (!broadcast(shape, argument.view().shape) || shape != out.view().shape) {
        request.refuse(format("`%s` has shape %s, which does not broadcast to %s of `%s`", argument.name,
                              describe(argument.view().shape).c_str(), describe(out.view().shape).c_str(), out.name));
    }
    return argument.view().broadcastTo(shape);
}

void join(Request& request, std::vector<View> parts, size_t axis) {
    const Argument& out = request.output();
    const aclDataType type = request.promoted(ACL_DT_UNDEFINED, request[0]);
    request.requireStorable(type, out);
    Shape shape = parts.front().shape;
    shape[axis] = 0;
    for (const View& part : parts) {
        Shape expected = shape;
        if (part.rank() == shape.size()) expected[axis] = part.shape[axis];
        if (part.shape != expected) {
            request.refuse(format("`tensors` has shapes %s and %s, which cannot be joined on axis %zu",
                                  describe(parts.front().shape).c_str(), describe(part.shape).c_str(), axis));
        }
        shape[axis] += part.shape[axis];
    }
    request.requireShape(out, shape);
    if (!request.computesIn(type)) return;
    int64_t start = 0;
    for (const View& part : parts) {
        copyElements(out.view().broadcastTo(shape).narrowed(axis, start, part.shape[axis]), part);
        start += part.shape[axis];
    }
}

const std::vector<View>& membersOf(const Request& request) {
    if (request[0].views.empty()) request.refuse("`tensors` is empty");
    return request[0].views;
}

}  // namespace

void families::cast(Request& request) {
    const Argument &self = request[0], &out = request.output();
    if (request[1].integer() != out.view().type) {
        request.refuse(format("`dtype` is not the type of `out`, %s", typeName(out.view().type).c_str()));
    }
    request.requireShape(out, self.view().shape);
    if (request.computesIn(self.view().type)) copyElements(out.view(), self.view());
}

void families::copy(Request& request) {
    const View from = broadcastInto(request, request[1], request[0]);
    if (request.computesIn(from.type)) copyElements(request[0].view(), from);
}

void families::fill(Request& request) { fillWith(request, request[1].value); }
void families::zero(Request& request) { fillWith(request, Values::ofInteger(0)); }
void families::one(Request& request) { fillWith(request, Values::ofInteger(1)); }

void families::maskedFill(Request& request) {
    const View& self = request[0].view();
    request.requireType(request[0], request.definition.types);
    request.requireType(request[1], typeSet(ACL_BOOL));
    Cursor masks(broadcastInto(request, request[1], request[0])), reader(self), writer(self);
    if (!request.computesIn(ACL_BOOL)) return;
    Values filler = request[2].value, mask, values;
    filler.castTo(self.type);
    for (int64_t left = self.count(); left > 0; left -= chunkElements) {
        masks.read(mask, std::min(left, chunkElements), ACL_BOOL);
        reader.read(values, mask.size(), self.type);
        for (size_t i = 0; i < mask.size(); ++i) {
            if (mask.integers[i] == 0) continue;
            if (isReal(self.type)) {
                values.reals[i] = filler.reals[0];
            } else {
                values.integers[i] = filler.integers[0];
            }
        }
        writer.write(values);
    }
}

void families::arange(Request& request) {
    const Argument& out = request.output();
    request.requireType(out, request.definition.types);
    const double start = request[0].real(), end = request[1].real(), step = request[2].real();
    const double count = std::ceil((end - start) / step);
    if (!(count >= 0 && count < 0x1p56))
        request.refuse(format("`step` is %g, which does not lead from %g to %g", step, start, end));
    request.requireShape(out, {static_cast<int64_t>(count)});
    if (!request.computesIn(out.view().type)) return;
    const bool isWhole = !isReal(request[0].value.type()) && !isReal(request[2].value.type());
    Cursor writer(out.view());
    Values values;
    for (int64_t done = 0; done < out.view().count(); done += chunkElements) {
        values.reset(isWhole ? ACL_INT64 : ACL_DOUBLE, std::min(out.view().count() - done, chunkElements));
        for (size_t i = 0; i < values.size(); ++i) {
            if (isWhole) {
                values.integers[i] = request[0].integer() + Integer{request[2].integer()} * (done + i);
            } else {
                values.reals[i] = start + step * static_cast<double>(done + i);
            }
        }
        writer.write(values);
    }
}

void families::concatenate(Request& request) {
    // An empty tensor of one dimension joins any shape.
    std::vector<View> parts;
    for (const View& part : membersOf(request)) {
        if (part.rank() == 0) request.refuse("`tensors` has a tensor of no dimensions");
        if (part.shape != Shape{0}) parts.push_back(part);
    }
    if (parts.empty()) return join(request, {membersOf(request).front()}, 0);
    join(request, parts, request.axis(request[1], request[1].integer(), parts.front().rank()));
}

void families::stack(Request& request) {
    const View& first = membersOf(request).front();
    const size_t axis = request.axis(request[1], request[1].integer(), first.rank() + 1);
    std::vector<View> parts;
    for (const View& part : membersOf(request)) {
        if (part.shape != first.shape) {
            request.refuse(format("`tensors` has shapes %s and %s, which differ", describe(first.shape).c_str(),
                                  describe(part.shape).c_str()));
        }
        parts.push_back(part.withNewAxis(axis));
    }
    join(request, parts, axis);
}

void families::permute(Request& request) {
    const Argument &self = request[0], &dims = request[1], &out = request.output();
    std::vector<size_t> axes;
    for (const int64_t axis : dims.integers) axes.push_back(request.axis(dims, axis, self.view().rank()));
    std::vector<size_t> sorted = axes;
    std::sort(sorted.begin(), sorted.end());
    if (axes.size() != self.view().rank() || std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end()) {
        request.refuse(format("`dims` is %s, and must name each axis of `self` once", describe(dims.integers).c_str()));
    }
    const View from = self.view().permuted(axes);
    request.requireSameType(out, self);
    request.requireShape(out, from.shape);
    if (request.computesIn(from.type)) copyElements(out.view(), from);
}

}  // namespace ascsim::operators
