#pragma once

#include <cstdint>
#include <vector>

#include "kordis/io/detail/files.hpp"
#include "kordis/io/mesh_share.hpp"

namespace kordis::detail {

/// Collective. Whether all ranks can read a part of this file.
KORDIS_ONCE bool is_read_together(Communicator const& comm, Path const& path);

/// Collective. Partitions anew the local tets that are `kept`. All points stay, and the ids too.
KORDIS_ONCE io::MeshShare share_anew(io::MeshShare const& share,
                                     std::vector<std::int32_t> const& kept,
                                     io::ShareOptions const& options);

/// Collective. The CRC-32 of the whole mesh's points and tets. Points count in whole micrometres,
/// as a mesh that is made or scaled elsewhere may round differently.
KORDIS_ONCE std::uint32_t checksum_of(io::MeshShare const& share);

}  // namespace kordis::detail
