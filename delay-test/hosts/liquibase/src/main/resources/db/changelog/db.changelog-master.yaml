databaseChangeLog:
  - changeSet:
      id: customers
      author: shop
      changes:
        - sql: CREATE TABLE customer AS SELECT 'Ada' AS name
