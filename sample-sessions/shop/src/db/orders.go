// Package db stores orders and the ledger.
package db

const insertOrder = `INSERT INTO orders (market, total, rounding, currency) VALUES ($1, $2, $3, $4)`

const recentOrders = `SELECT id, total FROM orders WHERE market = $1 AND id < $2 ORDER BY id DESC LIMIT 50`
