"""Ships that follow a record of AIS tracks, and the other ships as a vessel sees them."""
