//! The agent harnesses that `policy hook` serves: their payloads in, their replies out.
