// Inner products have the config of a matrix product, and so its tester.
#ifndef QUERN_TEST_TESTERS_INNER_PRODUCT_H
#define QUERN_TEST_TESTERS_INNER_PRODUCT_H

#include "test/testers/matmul.h"

#endif
