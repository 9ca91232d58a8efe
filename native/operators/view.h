// A tensor's elements in memory, and walking through them in row-major order.
#pragma once

#include "operators/elements.h"
#include "os/function_ref.h"

namespace ascsim::operators {

using Shape = std::vector<int64_t>;

// How many elements are taken at a time, where the work allows a choice.
constexpr int64_t chunkElements = 2048;

// Such as "[2, 3]".
std::string describe(const Shape& shape);

// Saturates.
int64_t countOf(const Shape& shape);

Shape contiguousStrides(const Shape& shape);

// False if the two do not broadcast.
bool broadcast(Shape& shape, const Shape& other);

struct View {
    aclDataType type = ACL_DT_UNDEFINED;
    Shape shape;
    Shape strides;            // In elements, and not negative.
    uint8_t* data = nullptr;  // The first element.

    size_t rank() const { return shape.size(); }
    int64_t count() const { return countOf(shape); }
    bool isContiguous() const;

    // How many elements lie from the first to the last. Saturates.
    int64_t extent() const;

    View broadcastTo(const Shape& whole) const;
    View permuted(const std::vector<size_t>& axes) const;
    View withAxesLast(const std::vector<bool>& isChosen) const;
    View withNewAxis(size_t axis) const;
    View narrowed(size_t axis, int64_t start, int64_t length) const;

    // Calls visit(address, bytes) for runs that cover the elements and nothing else.
    void forEachRun(FunctionRef<void(uint8_t*, uint64_t)> visit) const;
};

class Cursor {
public:
    explicit Cursor(const View& view);

    // Takes the next elements, converted to a type.
    void read(Values& values, size_t count, aclDataType as);

    // Converts the values to the view's type, and stores them as the next elements.
    void write(Values& values);

private:
    template <typename Visit>
    void advance(size_t count, Visit&& visit);

    View view;
    Shape index;
    int64_t offset = 0;
};

// `from` has the shape of `to`, and any type.
void copyElements(const View& to, const View& from);

}  // namespace ascsim::operators
