add_subdirectory(gate)
add_subdirectory(app)
add_subdirectory(examples)
