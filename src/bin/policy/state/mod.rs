//! What the hook keeps on disk: the ledger, sessions and approvals.
