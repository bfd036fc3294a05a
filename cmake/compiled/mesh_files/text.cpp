// No long loops, so this needs little optimisation.

#include "kordis/io/detail/csv_definitions.hpp"
#include "kordis/io/detail/encoding_definitions.hpp"
#include "kordis/io/detail/files_definitions.hpp"
#include "kordis/io/detail/input_file_definitions.hpp"
#include "kordis/io/detail/output_file_definitions.hpp"
#include "kordis/io/detail/table/electrode_list_definitions.hpp"
#include "kordis/io/detail/table/table_definitions.hpp"
#include "kordis/io/detail/table/vertex_numbers_definitions.hpp"
