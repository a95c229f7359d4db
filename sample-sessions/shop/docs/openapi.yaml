openapi: 3.1.0
info: { title: Shop, version: '2' }
paths:
  /v1/orders:
    get:
      summary: List orders, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  market: { type: string }
                  total: { type: integer }
                  rounding: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to orders
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  market: { type: string }
                  total: { type: integer }
                  rounding: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/order_lines:
    get:
      summary: List order lines, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
                  net: { type: integer }
                  tax_rate: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to order lines
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
                  net: { type: integer }
                  tax_rate: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/payments:
    get:
      summary: List payments, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  acquirer: { type: string }
                  captured: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to payments
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  acquirer: { type: string }
                  captured: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/refunds:
    get:
      summary: List refunds, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  payment_id: { type: integer }
                  amount: { type: integer }
                  reason: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to refunds
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  payment_id: { type: integer }
                  amount: { type: integer }
                  reason: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/ledger_entries:
    get:
      summary: List ledger entries, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  account: { type: string }
                  debit: { type: integer }
                  credit: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to ledger entries
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  account: { type: string }
                  debit: { type: integer }
                  credit: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/invoices:
    get:
      summary: List invoices, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  number: { type: string }
                  market: { type: string }
                  total: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to invoices
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  number: { type: string }
                  market: { type: string }
                  total: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/carts:
    get:
      summary: List carts, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  market: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to carts
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  market: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/cart_items:
    get:
      summary: List cart items, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  cart_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to cart items
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  cart_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/coupons:
    get:
      summary: List coupons, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  code: { type: string }
                  market: { type: string }
                  amount: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to coupons
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  code: { type: string }
                  market: { type: string }
                  amount: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/products:
    get:
      summary: List products, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  sku: { type: string }
                  title: { type: string }
                  tax_rate: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to products
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  sku: { type: string }
                  title: { type: string }
                  tax_rate: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/prices:
    get:
      summary: List prices, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  market: { type: string }
                  net: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to prices
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  market: { type: string }
                  net: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/stock_levels:
    get:
      summary: List stock levels, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  warehouse: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to stock levels
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  warehouse: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/shipments:
    get:
      summary: List shipments, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  carrier: { type: string }
                  warehouse: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to shipments
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  carrier: { type: string }
                  warehouse: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/customers:
    get:
      summary: List customers, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  email: { type: string }
                  market: { type: string }
                  locale: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to customers
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  email: { type: string }
                  market: { type: string }
                  locale: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/addresses:
    get:
      summary: List addresses, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  street: { type: string }
                  city: { type: string }
                  postcode: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to addresses
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  street: { type: string }
                  city: { type: string }
                  postcode: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v1/webhook_events:
    get:
      summary: List webhook events, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  acquirer: { type: string }
                  kind: { type: string }
                  attempts: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to webhook events
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  acquirer: { type: string }
                  kind: { type: string }
                  attempts: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/orders:
    get:
      summary: List orders, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  market: { type: string }
                  total: { type: integer }
                  rounding: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to orders
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  market: { type: string }
                  total: { type: integer }
                  rounding: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/order_lines:
    get:
      summary: List order lines, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
                  net: { type: integer }
                  tax_rate: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to order lines
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
                  net: { type: integer }
                  tax_rate: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/payments:
    get:
      summary: List payments, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  acquirer: { type: string }
                  captured: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to payments
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  acquirer: { type: string }
                  captured: { type: integer }
                  currency: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/refunds:
    get:
      summary: List refunds, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  payment_id: { type: integer }
                  amount: { type: integer }
                  reason: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to refunds
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  payment_id: { type: integer }
                  amount: { type: integer }
                  reason: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/ledger_entries:
    get:
      summary: List ledger entries, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  account: { type: string }
                  debit: { type: integer }
                  credit: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to ledger entries
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  account: { type: string }
                  debit: { type: integer }
                  credit: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/invoices:
    get:
      summary: List invoices, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  number: { type: string }
                  market: { type: string }
                  total: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to invoices
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  number: { type: string }
                  market: { type: string }
                  total: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/carts:
    get:
      summary: List carts, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  market: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to carts
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  market: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/cart_items:
    get:
      summary: List cart items, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  cart_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to cart items
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  cart_id: { type: integer }
                  sku: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/coupons:
    get:
      summary: List coupons, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  code: { type: string }
                  market: { type: string }
                  amount: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to coupons
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  code: { type: string }
                  market: { type: string }
                  amount: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/products:
    get:
      summary: List products, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  sku: { type: string }
                  title: { type: string }
                  tax_rate: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to products
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  sku: { type: string }
                  title: { type: string }
                  tax_rate: { type: integer }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/prices:
    get:
      summary: List prices, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  market: { type: string }
                  net: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to prices
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  market: { type: string }
                  net: { type: integer }
                  currency: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/stock_levels:
    get:
      summary: List stock levels, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  warehouse: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to stock levels
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  product_id: { type: integer }
                  warehouse: { type: string }
                  quantity: { type: integer }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/shipments:
    get:
      summary: List shipments, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  carrier: { type: string }
                  warehouse: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to shipments
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  order_id: { type: integer }
                  carrier: { type: string }
                  warehouse: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/customers:
    get:
      summary: List customers, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  email: { type: string }
                  market: { type: string }
                  locale: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to customers
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  email: { type: string }
                  market: { type: string }
                  locale: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/addresses:
    get:
      summary: List addresses, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  street: { type: string }
                  city: { type: string }
                  postcode: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to addresses
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  customer_id: { type: integer }
                  street: { type: string }
                  city: { type: string }
                  postcode: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
  /v2/webhook_events:
    get:
      summary: List webhook events, newest first
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  acquirer: { type: string }
                  kind: { type: string }
                  attempts: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
    post:
      summary: Add to webhook events
      responses:
        '200':
          description: Done
          content:
            application/json:
              schema:
                type: object
                properties:
                  acquirer: { type: string }
                  kind: { type: string }
                  attempts: { type: string }
                  status: { type: string }
        '401': { description: The token is missing or has expired }
        '429': { description: Too many requests; wait for Retry-After }
