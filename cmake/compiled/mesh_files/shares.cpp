#include "kordis/io/detail/hdf5/file_definitions.hpp"
#include "kordis/io/detail/mesh_share_definitions.hpp"
#include "kordis/io/detail/xdmf/writer_definitions.hpp"
#include "kordis/parallel/detail/rind_definitions.hpp"
