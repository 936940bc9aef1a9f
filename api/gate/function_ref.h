// A borrowed callable, for code that may not use the C++ library's std::function.
#pragma once

namespace divvy::gate {

template <class Signature>
class FunctionRef;

template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable>
    FunctionRef(const Callable& callable)
        : callable_{&callable}, call_{[](const void* stored, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(stored))(arguments...);
          }} {}

    Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

private:
    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace divvy::gate
