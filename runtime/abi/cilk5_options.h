// What the `main` of a Cilk-5 file calls for its command line.
#pragma once

/// Runs as a constructor, to which glibc passes the arguments of `main`.
extern "C" void __spawnsan_cilk5_take_options(int argc, char **argv);
extern "C" int __spawnsan_cilk5_argument_count() noexcept;
