"""The regions view: how a tree cuts up the plane of one or two features."""
