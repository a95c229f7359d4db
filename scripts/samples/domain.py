"""The made-up shop's markets, services and tables, from which the long documents and outputs are built."""

from typing import NamedTuple


class Market(NamedTuple):
    code: str
    name: str
    currency: str
    decimals: int
    tax_basis_points: int
    smallest_coin: int
    acquirer: str

    @property
    def tax(self) -> str:
        return f"{self.tax_basis_points / 100:g}%"


MARKETS = [
    Market("fr", "France", "EUR", 2, 2000, 1, "west"),
    Market("de", "Germany", "EUR", 2, 1900, 1, "central"),
    Market("ch", "Switzerland", "CHF", 2, 810, 5, "central"),
    Market("jp", "Japan", "JPY", 0, 1000, 1, "pacific"),
    Market("gb", "the United Kingdom", "GBP", 2, 2000, 1, "west"),
    Market("se", "Sweden", "SEK", 2, 2500, 100, "north"),
    Market("nl", "the Netherlands", "EUR", 2, 2100, 5, "west"),
    Market("ca", "Canada", "CAD", 2, 500, 5, "atlantic"),
    Market("au", "Australia", "AUD", 2, 1000, 5, "pacific"),
    Market("es", "Spain", "EUR", 2, 2100, 1, "west"),
    Market("it", "Italy", "EUR", 2, 2200, 1, "central"),
    Market("dk", "Denmark", "DKK", 2, 2500, 50, "north"),
    Market("pl", "Poland", "PLN", 2, 2300, 1, "central"),
    Market("kr", "South Korea", "KRW", 0, 1000, 10, "pacific"),
    Market("no", "Norway", "NOK", 2, 2500, 100, "north"),
    Market("ie", "Ireland", "EUR", 2, 2300, 5, "atlantic"),
    Market("nz", "New Zealand", "NZD", 2, 1500, 10, "pacific"),
    Market("at", "Austria", "EUR", 2, 2000, 1, "central"),
]

SERVICES = {
    "checkout": "customers cannot pay",
    "cart": "baskets lose their items",
    "catalogue": "product pages are empty",
    "search": "queries return nothing",
    "webhooks": "paid orders stay pending",
    "mailer": "receipts arrive late",
    "ledger": "the nightly reconciliation stops",
    "stock": "sold-out items can be ordered",
    "shipping": "labels are not printed",
    "accounts": "customers cannot sign in",
}

TABLES = {
    "orders": "market total rounding currency status",
    "order_lines": "order_id sku quantity net tax_rate",
    "payments": "order_id acquirer captured currency status",
    "refunds": "payment_id amount reason status",
    "ledger_entries": "order_id account debit credit currency",
    "invoices": "order_id number market total",
    "carts": "customer_id market status",
    "cart_items": "cart_id sku quantity",
    "coupons": "code market amount status",
    "products": "sku title tax_rate status",
    "prices": "product_id market net currency",
    "stock_levels": "product_id warehouse quantity",
    "shipments": "order_id carrier warehouse status",
    "customers": "email market locale status",
    "addresses": "customer_id street city postcode",
    "webhook_events": "acquirer kind attempts status",
}
