#include "operators/view.h"

#include <algorithm>
#include <numeric>

namespace ascsim::operators {

namespace {

// Beyond any memory, and small enough to be multiplied by an element's size.
constexpr Integer tooMany = Integer{1} << 56;

// The same elements in the same order, on as few axes as possible and at least one.
View merged(const View& view) {
    View simple{view.type, {1}, {1}, view.data};
    for (size_t axis = 0; axis < view.rank(); ++axis) {
        if (view.shape[axis] == 1) continue;
        if (simple.shape.back() != 1 && simple.strides.back() != Integer{view.strides[axis]} * view.shape[axis]) {
            simple.shape.push_back(1);
            simple.strides.push_back(0);
        }
        simple.shape.back() *= view.shape[axis];
        simple.strides.back() = view.strides[axis];
    }
    return simple;
}

std::vector<size_t> axesOf(const View& view) {
    std::vector<size_t> axes(view.rank());
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

// Steps along the axes before `end`, and keeps the offset in step. False after the last position.
bool step(const View& view, size_t end, Shape& index, int64_t& offset) {
    for (size_t axis = end; axis-- > 0;) {
        offset += view.strides[axis];
        if (++index[axis] < view.shape[axis]) return true;
        offset -= view.strides[axis] * view.shape[axis];
        index[axis] = 0;
    }
    return false;
}

}  // namespace

std::string describe(const Shape& shape) {
    std::string text;
    for (const int64_t length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
    return "[" + text + "]";
}

int64_t countOf(const Shape& shape) {
    Integer count = 1;
    for (const int64_t length : shape) count = std::min(count * length, tooMany);
    return static_cast<int64_t>(count);
}

Shape contiguousStrides(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = countOf({strides[axis], shape[axis]});
    return strides;
}

bool broadcast(Shape& shape, const Shape& other) {
    Shape result = shape;
    if (other.size() > result.size()) result.insert(result.begin(), other.size() - result.size(), 1);
    auto length = result.end() - other.size();
    for (const int64_t otherLength : other) {
        if (*length != 1 && otherLength != 1 && *length != otherLength) return false;
        if (*length == 1) *length = otherLength;
        ++length;
    }
    shape = result;
    return true;
}

bool View::isContiguous() const {
    if (count() == 0) return true;
    const View simple = merged(*this);
    return simple.rank() == 1 && simple.strides[0] == 1;
}

int64_t View::extent() const {
    if (count() == 0) return 0;
    Integer last = 0;
    for (size_t axis = 0; axis < rank(); ++axis) last += countOf({shape[axis] - 1, strides[axis]});
    return static_cast<int64_t>(std::min(last + 1, tooMany));
}

View View::broadcastTo(const Shape& whole) const {
    View wide{type, whole, Shape(whole.size(), 0), data};
    for (size_t back = 1; back <= std::min(rank(), whole.size()); ++back) {
        if (shape[rank() - back] != 1) wide.strides[whole.size() - back] = strides[rank() - back];
    }
    return wide;
}

View View::permuted(const std::vector<size_t>& axes) const {
    View moved{type, {}, {}, data};
    for (const size_t axis : axes) {
        moved.shape.push_back(shape[axis]);
        moved.strides.push_back(strides[axis]);
    }
    return moved;
}

View View::withAxesLast(const std::vector<bool>& isChosen) const {
    std::vector<size_t> axes = axesOf(*this);
    std::stable_partition(axes.begin(), axes.end(), [&](size_t axis) { return !isChosen[axis]; });
    return permuted(axes);
}

View View::withNewAxis(size_t axis) const {
    View deeper = *this;
    deeper.shape.insert(deeper.shape.begin() + axis, 1);
    deeper.strides.insert(deeper.strides.begin() + axis, 0);
    return deeper;
}

View View::narrowed(size_t axis, int64_t start, int64_t length) const {
    View part = *this;
    part.shape[axis] = length;
    part.data += start * strides[axis] * aclDataTypeSize(type);
    return part;
}

void View::forEachRun(FunctionRef<void(uint8_t*, uint64_t)> visit) const {
    if (count() == 0) return;
    std::vector<size_t> axes = axesOf(*this);
    axes.erase(std::remove_if(axes.begin(), axes.end(), [&](size_t axis) { return strides[axis] == 0; }), axes.end());
    std::sort(axes.begin(), axes.end(), [&](size_t a, size_t b) { return strides[a] > strides[b]; });
    const View sorted = merged(permuted(axes));
    const bool hasRows = sorted.strides.back() == 1;
    const size_t width = aclDataTypeSize(type);
    Shape index(sorted.rank(), 0);
    int64_t offset = 0;
    do {
        visit(data + offset * width, (hasRows ? sorted.shape.back() : 1) * width);
    } while (step(sorted, sorted.rank() - hasRows, index, offset));
}

Cursor::Cursor(const View& whole) : view(whole.count() == 0 ? whole : merged(whole)), index(view.rank(), 0) {}

template <typename Visit>
void Cursor::advance(size_t count, Visit&& visit) {
    const size_t width = aclDataTypeSize(view.type);
    for (size_t done = 0; done < count;) {
        const size_t run = std::min<size_t>(count - done, view.shape.back() - index.back());
        visit(done, run, view.data + (offset + index.back() * view.strides.back()) * width, view.strides.back());
        done += run;
        if ((index.back() += run) < view.shape.back()) continue;
        index.back() = 0;
        step(view, view.rank() - 1, index, offset);
    }
}

void Cursor::read(Values& values, size_t count, aclDataType as) {
    values.reset(view.type, count);
    advance(count, [&](size_t first, size_t run, uint8_t* at, int64_t stride) { values.load(first, run, at, stride); });
    if (as != view.type) values.castTo(as);
}

void Cursor::write(Values& values) {
    if (values.type() != view.type) values.castTo(view.type);
    advance(values.size(),
            [&](size_t first, size_t run, uint8_t* at, int64_t stride) { values.store(first, run, at, stride); });
}

void copyElements(const View& to, const View& from) {
    Cursor reader(from), writer(to);
    Values values;
    for (int64_t left = to.count(); left > 0; left -= chunkElements) {
        reader.read(values, std::min(left, chunkElements), to.type);
        writer.write(values);
    }
}

}  // namespace ascsim::operators
