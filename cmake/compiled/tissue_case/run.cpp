#include "kordis/cases/monodomain/detail/job_definitions.hpp"

namespace kordis::cases {

template MonodomainResults run_monodomain_case(detail::DefaultExec const&, Communicator const&,
                                               MonodomainCase const&,
                                               Offerings<detail::DefaultExec> const&,
                                               MonodomainRunOptions const&, Reporter const&);
template Summary run_monodomain(detail::DefaultExec const&, Communicator const&,
                                MonodomainJob const&, Offerings<detail::DefaultExec> const&,
                                Reporter const&);
template class SteppedRun<detail::DefaultExec>;

}  // namespace kordis::cases
