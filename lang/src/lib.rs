//! The compiler and machine of astarte.
