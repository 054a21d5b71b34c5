add_subdirectory(sequence)
