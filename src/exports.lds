/* Keeps the symbols of a statically linked cpuinfo, and the linker's own, out of libquern.so. */
{
  global: quern_*;
  local: *;
};
