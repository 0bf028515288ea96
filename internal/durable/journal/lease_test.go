package journal

import (
	"database/sql/driver"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestALostConnectionIsAnExpiryOnlyAfterASilence(t *testing.T) {
	for _, cut := range []error{driver.ErrBadConn, &net.OpError{Op: "write", Err: errors.New("broken pipe")}} {
		synctest.Test(t, func(t *testing.T) {
			for _, c := range []struct {
				before, during time.Duration // the process is suspended
				want           error
			}{
				{time.Second, time.Second, cut},
				{2 * leaseTerm, 0, errLeaseExpired},
				{0, 2 * leaseTerm, errLeaseExpired},
			} {
				l := lease{renewed: time.Now()}
				time.Sleep(c.before)
				if err := l.run(func() error { time.Sleep(c.during); return cut }); !errors.Is(err, c.want) {
					t.Errorf("%+v gives %v", c, err)
				}
			}
		})
	}
}
