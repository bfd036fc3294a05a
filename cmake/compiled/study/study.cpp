#define KORDIS_STUDY_INSTANCE template
#include "kordis/study/detail/instances.hpp"
