#pragma once

// Kordis::compiled defines KORDIS_COMPILED. A header then only declares its KORDIS_ONCE functions,
// whose bodies are in a file named *_definitions.hpp, and cmake/compiled has one copy of them.

#ifdef KORDIS_COMPILED
#define KORDIS_ONCE
#else
#define KORDIS_ONCE inline
#endif
