# gnuplot -c chart.gp RATIOS.csv TARGET > CHART.svg: each shader's compile speed and latency beside ACO's.
set terminal svg size 760, 440 font "sans,13" background "white"
set datafile separator comma
set title "wavec beside ACO on " . ARG2 . ", one dot for each shader" noenhanced
set xlabel "Compile speed, times RADV's"
set ylabel "Estimated latency, ours over ACO's"
set logscale xy 2
set xtics (1, 2, 5, 10, 25, 50, 100, 250, 500)
set ytics ("0.125" 0.125, "0.25" 0.25, "0.5" 0.5, "0.75" 0.75, "1" 1, "1.3" 1.3, "2" 2)
set autoscale noextend
set offsets graph 0.03, graph 0.03, graph 0.03, graph 0.03
set grid linetype 1 linecolor "#dddddd"
set key bottom right
set arrow from graph 0, first 1 to graph 1, first 1 nohead linecolor "#555555"

stages = "frag vert comp"
names = "fragment vertex compute"
colours = "#0072b2 #009e73 #d55e00"
plot for [i = 1:3] ARG1 using "speed":(strcol("stage") eq word(stages, i) ? column("latency") : NaN) \
    with points pointtype 7 pointsize 0.4 linecolor rgb word(colours, i) title word(names, i)
