#define CATCH_CONFIG_RUNNER
#include <cstdlib>
#include <iostream>
#include <string>

#include "catch.hpp"

int run_tests(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]).rfind("[data]", 0) == 0 &&
      std::getenv("KORDIS_TEST_DATA") == nullptr) {
    std::cout << "skipped: KORDIS_TEST_DATA does not name the reference data\n";
    return 77;
  }
  if (argc > 1 && std::string(argv[1]) == "[other-build]" &&
      std::getenv("KORDIS_TEST_OTHER_BUILD") == nullptr) {
    std::cout << "skipped: KORDIS_TEST_OTHER_BUILD does not name another build's drivers\n";
    return 77;
  }
  return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
}
