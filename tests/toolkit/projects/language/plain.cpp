#include <cstdlib>

#include "sides.h"

int main(int count, char** words) { return Show(0, count > 1 ? std::atoi(words[1]) : 0); }
