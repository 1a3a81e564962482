"""All the witnesses for each way in which data arise."""
