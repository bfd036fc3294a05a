#pragma once

namespace kordis {

/// The layer of the ventricular wall that a cell is from.
enum class CellType {
  epi,  ///< epicardium
  m,    ///< midmyocardium
  endo  ///< endocardium
};

}  // namespace kordis
