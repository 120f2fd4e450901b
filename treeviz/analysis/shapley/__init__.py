"""Exact path-dependent TreeSHAP.

Merge the splits on a leaf's path by feature. For feature j, let z be the share of the training
rows that those splits let through, and o be 1 if the row passes them all, or else 0. With
f(t) = z(1 - t) + o t, a leaf of value v gives feature i

    v (o - z) ∫ Π f(t) dt        over t from 0 to 1, and over the path's features other than i

The product is a polynomial, so half as many Gauss-Legendre points as it has factors give the
integral exactly (Wettenstein, Mitchell and Yu, "Quadrature-TreeSHAP", 2026).
"""
