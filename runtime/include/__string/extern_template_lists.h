// Makes a checked program compile its own copy of libc++'s std::string, so that those accesses are seen.
// These lists name the members that it would take from the prebuilt library.
#include_next <__string/extern_template_lists.h>

#ifdef __cilksan__
#undef _LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST
#undef _LIBCPP_STRING_UNSTABLE_EXTERN_TEMPLATE_LIST
#define _LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST(declare, character)
#define _LIBCPP_STRING_UNSTABLE_EXTERN_TEMPLATE_LIST(declare, character)
#endif
