"""One face for every scheduler, for the conformance suite. See ../../README.md."""
