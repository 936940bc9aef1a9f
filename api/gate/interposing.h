// Standing in for a library's functions from a library of our own: for a program that is linked to
// them, and for one that looks them up.
#pragma once

#include <cstddef>
#include <tuple>

namespace divvy::gate {

// The system's dlsym or GetProcAddress, or that of whoever else has interposed it.
void* real_lookup(void* handle, const char* name);

// Whether that library is loaded, and `found` is its function of that name.
bool is_function_of(const char* library, const char* name, void* found);

// Keeps the library that holds the address loaded, even if the program closes it.
void keep_loaded(const void* address);

// Each library that interposes defines these two. They say whether it may stand in for a function
// of that name, and what it gives a program that has found one in a library.
bool may_stand_in_for(const char* name);
void* stand_in_for(const char* name, void* found);

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(Parameters...)> {
    using Result = Returned;
    template <std::size_t Index>
    using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

}  // namespace divvy::gate

// Defines the C function `name`, of type `Type` with `count` parameters, to call `target`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DIVVY_EXPORT(name, count, Type, target)                                          \
    extern "C" [[gnu::visibility("default")]] divvy::gate::Signature<Type>::Result name( \
        DIVVY_LIST_##count(DIVVY_PARAMETER, Type)) {                                     \
        return target(DIVVY_LIST_##count(DIVVY_ARGUMENT, Type));                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define DIVVY_PARAMETER(Type, index) divvy::gate::Signature<Type>::Parameter<index> p##index
#define DIVVY_ARGUMENT(Type, index) p##index
#define DIVVY_LIST_0(each, Type)
#define DIVVY_LIST_1(each, Type) each(Type, 0)
#define DIVVY_LIST_2(each, Type) DIVVY_LIST_1(each, Type), each(Type, 1)
#define DIVVY_LIST_3(each, Type) DIVVY_LIST_2(each, Type), each(Type, 2)
#define DIVVY_LIST_4(each, Type) DIVVY_LIST_3(each, Type), each(Type, 3)
#define DIVVY_LIST_5(each, Type) DIVVY_LIST_4(each, Type), each(Type, 4)
#define DIVVY_LIST_6(each, Type) DIVVY_LIST_5(each, Type), each(Type, 5)
#define DIVVY_LIST_7(each, Type) DIVVY_LIST_6(each, Type), each(Type, 6)
#define DIVVY_LIST_8(each, Type) DIVVY_LIST_7(each, Type), each(Type, 7)
#define DIVVY_LIST_9(each, Type) DIVVY_LIST_8(each, Type), each(Type, 8)
#define DIVVY_LIST_10(each, Type) DIVVY_LIST_9(each, Type), each(Type, 9)
#define DIVVY_LIST_11(each, Type) DIVVY_LIST_10(each, Type), each(Type, 10)
#define DIVVY_LIST_12(each, Type) DIVVY_LIST_11(each, Type), each(Type, 11)
#define DIVVY_LIST_13(each, Type) DIVVY_LIST_12(each, Type), each(Type, 12)
#define DIVVY_LIST_14(each, Type) DIVVY_LIST_13(each, Type), each(Type, 13)
