// A reference to a callable that allocates nothing. The callable must outlive it.
#pragma once

#include <type_traits>

namespace ascsim {

template <typename Signature>
class FunctionRef;

template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <typename Callable, typename = std::enable_if_t<!std::is_same_v<Callable, FunctionRef>>>
    FunctionRef(const Callable& callable)
        : target(&callable), invoke([](const void* self, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(self))(arguments...);
          }) {}

    Result operator()(Arguments... arguments) const { return invoke(target, arguments...); }

private:
    const void* target;
    Result (*invoke)(const void*, Arguments...);
};

}  // namespace ascsim
