package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/internal/metrics"
	"github.com/countersign/countersign/webhooks"
)

func (s *Server) routes(c Config, m *metrics.Metrics) http.Handler {
	e := echo.New()
	e.POST(WebhookPath, webhooks.Handler(c.WebhookSecrets, s.queue, c.Log), func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			err := next(c)
			m.Deliveries.WithLabelValues(strconv.Itoa(c.Response().Status)).Inc()
			return err
		}
	})
	e.GET("/metrics", echo.WrapHandler(m.Handler()))
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", func(c echo.Context) error {
		// GitHub waits ten seconds for the answer to a delivery.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request().Context()), 5*time.Second)
		defer cancel()
		if err := s.queue.Ready(ctx); err != nil {
			return c.String(http.StatusServiceUnavailable, err.Error()+"\n")
		}
		return c.String(http.StatusOK, "ready\n")
	})
	return e
}
