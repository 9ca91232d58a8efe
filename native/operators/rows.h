// A tensor seen as rows that run along some of its axes.
#pragma once

#include "operators/built_in.h"

namespace ascsim::operators {

struct Rows {
    Rows(const View& view, std::vector<bool> axes) : isChosen(std::move(axes)) {
        isChosen.resize(view.rank());
        for (size_t axis = 0; axis < view.rank(); ++axis) {
            (isChosen[axis] ? length : count) *= view.shape[axis];
            keptShape.push_back(isChosen[axis] ? 1 : view.shape[axis]);
            if (!isChosen[axis]) droppedShape.push_back(view.shape[axis]);
        }
    }

    // Along the operator's `dim` or `dims`. With none, the whole tensor is one row.
    static Rows alongDim(const Request& request) {
        const View& view = request[0].view();
        const Argument* dim = request.find({"dim", "dims"});
        Shape named = dim == nullptr ? Shape{} : dim->integers;
        if (dim != nullptr && dim->parameter->kind == Parameter::Kind::Number) named = {dim->integer()};
        std::vector<bool> axes(view.rank() + 1, named.empty());
        for (const int64_t each : named) {
            const size_t axis = request.axis(*dim, each, view.rank());
            if (axes[axis]) request.refuse(format("`%s` names axis %zu twice", dim->name, axis));
            axes[axis] = true;
        }
        return {view, axes};
    }

    // For a tensor of the same shape.
    Cursor cursor(const View& view) const { return Cursor(view.count() == 1 ? view : view.withAxesLast(isChosen)); }

    std::vector<bool> isChosen;
    int64_t count = 1, length = 1;
    Shape keptShape, droppedShape;  // Of one value for each row, with and without the chosen axes.
};

}  // namespace ascsim::operators
