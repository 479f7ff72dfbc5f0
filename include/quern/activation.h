/* Functions that a layer can apply to its outputs as it stores them. */
#ifndef QUERN_ACTIVATION_H
#define QUERN_ACTIVATION_H

/* Each adds its own error to the layer's. Later releases may add values. */
enum quern_activation {
  quern_activation_none = 0,
  /* These two are as in quern/unary.h. */
  quern_activation_sigmoid = 1,
  quern_activation_tanh = 2
};

/* X(name) for each of them but the first, for programs that name them. */
#define QUERN_FOR_EACH_ACTIVATION(X) X(sigmoid) X(tanh)

#endif
