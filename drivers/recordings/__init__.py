"""Raw pen input as text: hid-recorder, evemu and evtest files, and our own for serial tablets."""
