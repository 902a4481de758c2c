/* Built twice, as two libraries of one size. */
__attribute__((visibility("default"))) int NAME(void) {
  for (volatile int turns = 0; turns < 300000; turns++) {
  }
  return LETTER;
}
