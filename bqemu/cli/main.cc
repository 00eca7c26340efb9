#include <iostream>

#include "bqemu/cli/command_line.h"

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  return bqemu::cli::Main({argv + 1, argv + argc});
}
