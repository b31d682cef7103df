-- The revision of the code that a delivering instance runs. The first revision does not know the column, and leaves it null.
ALTER TABLE delay_instance ADD COLUMN revision INT;
