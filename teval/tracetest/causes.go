package tracetest

// CrossCalls is a script in which thread 5 sends two calls to CPU 1, which one interrupt runs on thread 9. The csd is queued again before its first call ends.
const CrossCalls = `
	0 0 0 switch R 5; 0 1 0 switch R 9
	10 0 5 csd_queue_cpu cpu=1 func=flush csd=7; 11 0 5 ipi_send_cpu cpu=1 callback=call
	20 1 9 irq_vectors:call_function_single_entry vector=251
	21 1 9 csd_function_entry func=flush csd=7
	22 0 5 csd_queue_cpu cpu=1 func=flush csd=7
	30 1 9 csd_function_exit func=flush csd=7
	31 1 9 csd_function_entry func=flush csd=7; 35 1 9 csd_function_exit func=flush csd=7
	36 1 9 irq_vectors:call_function_single_exit vector=251
	40 0 5 csd_function_entry func=local csd=0; 41 0 5 csd_function_exit func=local csd=0
	50 0 5 ipi_send_cpumask cpumask=1-2 callback=0x0
	55 1 9 irq_vectors:reschedule_entry vector=253; 56 1 9 irq_vectors:reschedule_exit vector=253
	60 0 5 csd_queue_cpu cpu=1 func=late csd=8; 70 1 9 switch S 0`

// DelayedWork is a script in which thread 5 arms a timer, whose callback queues delayed work for thread 8, which wakes thread 6.
const DelayedWork = `
	0 0 0 switch R 6; 1 0 6 switch S 5
	10 0 5 timer_start timer=3 function=delayed_work_timer_fn; 11 0 5 switch S 0
	40 0 0 softirq_raise vec=1; 41 0 0 softirq_entry vec=1
	42 0 0 timer_expire_entry timer=3 function=delayed_work_timer_fn
	43 0 0 workqueue_queue_work work=4 function=sync; 44 0 0 waking 8
	45 0 0 timer_expire_exit timer=3; 46 0 0 softirq_exit vec=1
	50 0 0 switch R 8; 51 0 8 workqueue_execute_start work=4 function=sync
	60 0 8 waking 6; 61 0 8 workqueue_execute_end work=4 function=sync
	62 0 8 workqueue_execute_start work=2 function=old; 63 0 8 workqueue_execute_end work=2 function=old
	64 0 8 switch I 6; 70 0 6 switch S 0`
