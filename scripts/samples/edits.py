"""The changes that the sessions make. The project on disk holds each one's new text."""

from session import Edit

TEST = Edit("src/pay/round_test.go", "15: 2, 26: 3", "15: 2, 25: 2, 26: 3")
HALF_EVEN = Edit("src/pay/round.go", "if twice >= by {", "if twice > by || twice == by && quotient%2 == 1 {")
TAX_BY_RATE = Edit(
    "src/pay/tax.go",
    "\tfor _, line := range lines {\n\t\ttax += Divide(line.Net*line.Rate, 10000)\n",
    "\tbyRate := map[int64]int64{}\n\tfor _, line := range lines {\n\t\tbyRate[line.Rate] += line.Net\n\t}\n"
    "\tfor rate, net := range byRate {\n\t\ttax += Divide(net*rate, 10000)\n",
)
REFUND_CAP = Edit(
    "src/pay/refund.go",
    "return Divide(captured*part, whole)",
    "return min(Divide(captured*part, whole), captured-refunded)",
)
SMALLEST_COIN = Edit("src/cart/total.go", "\treturn total\n", "\treturn pay.ToStep(total, step)\n")
DISCOUNT = Edit("src/cart/discount.go", "line.Net * off / 10000", "pay.Divide(line.Net*off, 10000)")
ROUNDING_FIELD = Edit(
    "src/api/checkout.go", "\tCurrency string", '\tRounding int64  `json:"rounding"`\n\tCurrency string'
)
ROUNDING_COLUMN = Edit(
    "src/db/orders.go", "total, currency) VALUES ($1, $2, $3)", "total, rounding, currency) VALUES ($1, $2, $3, $4)"
)
PAGING = Edit("src/db/orders.go", "ORDER BY id DESC OFFSET $2 LIMIT 50", "AND id < $2 ORDER BY id DESC LIMIT 50")
