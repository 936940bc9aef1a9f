add_subdirectory(gate)
add_subdirectory(examples)
