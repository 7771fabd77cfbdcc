# The Shenzhen tuberculosis set.
layout: shenzhen
