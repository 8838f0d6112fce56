version: 1
requirements: A tea shop with a basket.
tests:
  - objective: Open the shop
    prototype: shop
  - objective: Buy a tea
    follows: Open the shop
    actions: ['Click the "Add" button']
    validations: ['The page displays "1 item"']
