"""A burst of uploads through the real handlers, under the template's own limits, on a virtual clock."""
