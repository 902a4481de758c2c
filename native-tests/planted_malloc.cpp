#include <cstdlib>

void* planted_malloc(std::size_t size) { return std::malloc(size); }
