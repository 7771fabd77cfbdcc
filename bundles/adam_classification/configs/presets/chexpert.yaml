# CheXpert's frontal views. A blank is a finding that the report does not mention.
layout: chexpert
blank: negative
