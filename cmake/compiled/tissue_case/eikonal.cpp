#include "kordis/cases/eikonal/detail/job_definitions.hpp"

namespace kordis::cases {

template MonodomainResults run_eikonal_case(detail::DefaultExec const&, Communicator const&,
                                            MonodomainCase const&,
                                            Offerings<detail::DefaultExec> const&,
                                            std::optional<std::filesystem::path> const&,
                                            Reporter const&);
template Summary run_eikonal(detail::DefaultExec const&, Communicator const&, EikonalJob const&,
                             Offerings<detail::DefaultExec> const&, Reporter const&);

}  // namespace kordis::cases
