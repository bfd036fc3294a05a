#pragma once

namespace kordis {

/// How much time a partition may cost.
enum class Partitioning {
  rough,               ///< of groups of nearby points: quick, for a job with few exchanges
  fine,                ///< of single points
  fine_with_clusters,  ///< and each share is ordered in clusters whose tets fit in a CPU's cache
  scattered  ///< in several parts for each rank, so that all share the work of a moving front
};

}  // namespace kordis
