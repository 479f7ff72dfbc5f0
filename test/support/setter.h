#ifndef QUERN_TEST_SUPPORT_SETTER_H
#define QUERN_TEST_SUPPORT_SETTER_H

// A tester's field `name_`, with its default and its chained setter `name(value)`.
#define QUERN_SETTER(type, name, initial) \
 private:                                 \
  type name##_ = initial;                 \
                                          \
 public:                                  \
  auto& name(type value) {                \
    name##_ = value;                      \
    return *this;                         \
  }

#endif
