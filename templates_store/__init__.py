"""Sealed bytes in SQL, on SQLite or PostgreSQL. What the bytes mean is the caller's business.

    store = open_store(Place(key_folder, data_folder))
    with store.write() as transaction:
        owner = transaction.add_owner()
        transaction.put("person", "1001", b"...", owner=owner)
        transaction.trail.append("enrol", owner, b"...")

Each owner's records are sealed with a key of their own, which the master key wraps.
"""
