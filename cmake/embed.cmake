# Wraps a text file in a C++ string literal:  cmake -DFROM=file -DTO=file.inc -P embed.cmake
file(READ "${FROM}" text)
file(WRITE "${TO}" "R\"embedded(${text})embedded\"\n")
