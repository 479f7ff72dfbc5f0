// The engine's functions of a double, in place of the C library's and their 25 KB. Operators call
// them only to make tables, which are then rounded far more coarsely than the two can differ.
#include <math.h>

#define IMPORT(name) __attribute__((import_module("Math"), import_name(#name)))
#define FROM_ENGINE(name)                 \
  IMPORT(name) double web_##name(double); \
  double name(double x) { return web_##name(x); }

FROM_ENGINE(acos)
FROM_ENGINE(cos)
FROM_ENGINE(exp)
FROM_ENGINE(expm1)
FROM_ENGINE(log)
FROM_ENGINE(log1p)
FROM_ENGINE(log2)
FROM_ENGINE(sin)

IMPORT(pow) double web_pow(double, double);

// JavaScript's gives NaN for 1 to an infinite power.
double pow(double x, double y) { return x == 1 ? 1 : web_pow(x, y); }

float cosf(float x) { return (float)web_cos(x); }
